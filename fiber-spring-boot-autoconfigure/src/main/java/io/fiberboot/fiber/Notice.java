package io.fiberboot.fiber;

/** Says that a ready fiber's properties have changed, or that it was cancelled before it started. */
final class Notice extends Message {
    final FiberContext subject;

    Notice(FiberContext subject) {
        this.subject = subject;
    }
}
