package io.fiberboot.benchmarks.service;

import java.util.List;

/** How the service is set up. These settings are all that differs. */
public enum Setup {
    FIBERS("--fiber.web.enabled=true"),
    FIBERS_KEEPING_ABANDONED("--fiber.web.enabled=true", "--fiber.web.drop-abandoned=false"),
    TOMCAT_THREADS("--fiber.enabled=false"),

    /** Requests that wait in a bulkhead keep their threads, so there must be more of those than clients. */
    MANY_THREADS("--fiber.enabled=false", "--server.tomcat.threads.max=500"),

    VIRTUAL_THREADS("--fiber.enabled=false", "--spring.threads.virtual.enabled=true"),
    ADAPTIVE_LIMIT("--fiber.enabled=false", "--adaptive-limit=true"),
    QOS_HANDLER("--fiber.enabled=false", "--qos-handler=true");

    @SuppressWarnings("ImmutableEnumChecker") // List.of makes an immutable one.
    final List<String> settings;

    Setup(String... settings) {
        this.settings = List.of(settings);
    }
}
