package io.fiberboot.web;

import org.jspecify.annotations.Nullable;

/**
 * What a request is scheduled by.
 *
 * @param priority higher runs first, and below zero is background work
 * @param tenant the name of the tenant, or null
 */
public record RequestClass(int priority, @Nullable String tenant) {
    /** Returns this class with another priority. */
    public RequestClass withPriority(int priority) {
        return new RequestClass(priority, tenant);
    }

    /** Returns this class with another tenant. */
    public RequestClass withTenant(@Nullable String tenant) {
        return new RequestClass(priority, tenant);
    }
}
