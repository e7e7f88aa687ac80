package io.fiberboot.internal.web;

import io.fiberboot.fiber.FiberRejectedException.Reason;

/** Hears of requests, each by the name of its route. */
public interface RequestListener {
    /** Says how long a request that has been served or refused had to wait before its handler could begin. */
    void waited(String route, int priority, long nanos);

    /** Says that a request has been answered with 503. */
    void refused(String route, Reason reason);
}
