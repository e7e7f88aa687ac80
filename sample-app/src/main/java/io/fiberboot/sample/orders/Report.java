package io.fiberboot.sample.orders;

/** A sales forecast, written out as compressed CSV. */
public record Report(long id, int rows, int bytes) {}
