package io.fiberboot.internal.carrier;

import io.fiberboot.internal.concurrent.Message;

/** Says that a ready fiber's properties have changed, or that it was cancelled before it started. */
final class Notice extends Message {
    final ScheduledContext subject;
    final boolean cancelled;

    Notice(ScheduledContext subject, boolean cancelled) {
        this.subject = subject;
        this.cancelled = cancelled;
    }
}
