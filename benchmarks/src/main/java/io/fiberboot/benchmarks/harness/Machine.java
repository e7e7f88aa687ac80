package io.fiberboot.benchmarks.harness;

import com.sun.management.OperatingSystemMXBean;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;

/** The hardware, the JDK, and how busy the machine is before a run. */
public final class Machine {
    private static final String MODEL_COMMAND =
            "(LC_ALL=C lscpu | sed -n 's/^ *Model name: *//p'; sysctl -n machdep.cpu.brand_string) 2>/dev/null";

    private Machine() {}

    public static String describe() {
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        return "%d × %s (%s), %.0f GiB, %s %s, load average %.1f; %s %s"
                .formatted(
                        system.getAvailableProcessors(),
                        processor(),
                        system.getArch(),
                        system.getTotalMemorySize() / (double) (1 << 30),
                        system.getName(),
                        system.getVersion(),
                        system.getSystemLoadAverage(),
                        System.getProperty("java.vendor"),
                        Runtime.version());
    }

    private static String processor() {
        try (BufferedReader output =
                new ProcessBuilder("sh", "-c", MODEL_COMMAND).start().inputReader(StandardCharsets.UTF_8)) {
            return output.lines().findFirst().orElse("unknown processor");
        } catch (IOException _) {
            return "unknown processor";
        }
    }
}
