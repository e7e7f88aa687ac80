package io.fiberboot.benchmarks.incidents;

/** The two runs of an incident. */
public enum Side {
    STARTER("fiber.web.enabled=true"),
    CONTROL("fiber.enabled=false");

    final String setting;

    Side(String setting) {
        this.setting = setting;
    }
}
