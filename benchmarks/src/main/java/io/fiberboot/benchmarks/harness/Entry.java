package io.fiberboot.benchmarks.harness;

/** A contender in a row: the heading of its column, and how it is measured. */
public record Entry(String heading, Probe probe) {}
