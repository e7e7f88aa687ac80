package io.fiberboot.fiber;

import org.jspecify.annotations.Nullable;

/** What an {@link Inbox} carries: a context that has become ready, or a {@link Notice} about one. */
abstract class Message {
    @Nullable
    Message nextMessage;
}
