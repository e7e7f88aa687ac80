package io.fiberboot.internal.concurrent;

import org.jspecify.annotations.Nullable;

/** What an {@link Inbox} carries. The link is in the message itself, so that sending allocates nothing. */
public abstract class Message {
    @Nullable
    Message nextMessage;

    protected Message() {}
}
