/** Buttons are never `disabled`, as that would take the keyboard's focus from the one that was just pressed. */
export function setEnabled(button, enabled) {
  button.ariaDisabled = String(!enabled);
}

export function onPress(button, action) {
  button.onclick = () => {
    if (button.ariaDisabled !== 'true') {
      action();
    }
  };
}
