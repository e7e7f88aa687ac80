package io.fiberboot.benchmarks.overload;

/** What a request needs. Each kind has a capacity of about 200 requests a second. */
public enum Kind {
    COMPUTE("/bulk/compute", 2, 10),
    CONNECTION("/bulk/connection", 10, 50),
    GROUP("/bulk/group", 4, 20),

    /** As {@link #COMPUTE}, at priority -10. */
    BACKGROUND("/bulk/background", 2, 10);

    final String path;

    /** How many requests the resource serves at once. */
    final int places;

    final int millis;

    Kind(String path, int places, int millis) {
        this.path = path;
        this.places = places;
        this.millis = millis;
    }

    public String describe() {
        return switch (this) {
            case COMPUTE -> "computing for " + millis + " ms";
            case CONNECTION -> "a connection for " + millis + " ms";
            case GROUP -> millis + " ms in a group of " + places;
            case BACKGROUND -> "computing for " + millis + " ms at -10";
        };
    }
}
