package io.fiberboot.sample.orders;

/** Something that is for sale. */
public record Product(String name, long priceCents) {}
