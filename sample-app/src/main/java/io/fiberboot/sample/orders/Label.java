package io.fiberboot.sample.orders;

import java.time.Instant;

/** What is printed on a parcel. */
public record Label(long order, int customer, String contents, Instant pickup) {}
