package io.fiberboot.sample.orders;

/** What one product has brought in. */
public record Revenue(String product, long totalCents) {}
