fiber:
  schedulers:
    mail: {}
