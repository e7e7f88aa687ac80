package io.fiberboot.autoconfigure;

import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;

/** Chooses the registries that meters go to. */
final class Registries {
    private Registries() {}

    /** The primary registry is a composite of the others, if there are any. */
    static List<MeterRegistry> of(ObjectProvider<MeterRegistry> registries) {
        MeterRegistry primary = registries.getIfUnique();
        return primary != null ? List.of(primary) : registries.stream().toList();
    }
}
