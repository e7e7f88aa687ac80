package io.fiberboot.sample.orders;

/** A customer's orders, written out as compressed CSV. */
public record Export(int customer, int rows, int bytes) {}
