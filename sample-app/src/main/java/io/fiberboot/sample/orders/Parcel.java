package io.fiberboot.sample.orders;

/** Where the parcel of an order is. */
public record Parcel(long order, int customer, String whereabouts) {}
