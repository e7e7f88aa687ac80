package io.fiberboot.web;

import io.fiberboot.internal.support.InvalidNameException;
import org.jspecify.annotations.Nullable;

/**
 * What a request is scheduled by.
 *
 * @param priority higher runs first, and below zero is background work
 * @param tenant the name of the tenant, of at most 256 characters, or null
 */
public record RequestClass(int priority, @Nullable String tenant) {
    /** Throws an {@link IllegalArgumentException} if the name is too long. The request is then answered with 400. */
    public RequestClass {
        if (tenant != null) {
            InvalidNameException.checkTenant(tenant, "The FiberRequestClassifier");
        }
    }

    /** Returns this class with another priority. */
    public RequestClass withPriority(int priority) {
        return new RequestClass(priority, tenant);
    }

    /** Returns this class with another tenant. */
    public RequestClass withTenant(@Nullable String tenant) {
        return new RequestClass(priority, tenant);
    }
}
