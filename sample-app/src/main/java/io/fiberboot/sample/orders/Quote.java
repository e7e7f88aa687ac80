package io.fiberboot.sample.orders;

/** The price of some items of one product. */
public record Quote(String product, int quantity, long totalCents) {}
