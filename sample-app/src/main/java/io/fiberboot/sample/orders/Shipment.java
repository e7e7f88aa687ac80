package io.fiberboot.sample.orders;

import java.time.Instant;

/** An order, and when the courier comes for it. */
public record Shipment(long order, Instant pickup) {}
