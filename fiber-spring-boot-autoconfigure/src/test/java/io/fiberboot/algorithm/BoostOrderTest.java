package io.fiberboot.algorithm;

import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.testing.Managers;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Replays scripts whose order was recorded from Boost.Fiber. In {@code A 3 y pB=1 jC; B 2 ... => order}, fiber A has
 * priority 3 and three steps: yield, set B's priority to 1, join C. Each fiber logs its name with the number of each
 * step before taking it, and with a dot at its end.
 */
class BoostOrderTest {
    @RegisterExtension
    final Managers managers = new Managers();

    static List<String> recorded() throws IOException {
        try (var in = BoostOrderTest.class.getResourceAsStream("/boost-orders.txt")) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .toList();
        }
    }

    @Test
    void recordedOrdersComeOutTheSameOnTheCallersThread() throws IOException {
        assertThat(recorded()).hasSize(40);
        for (String line : recorded()) {
            String[] halves = line.split(" => ", -1);
            assertThat(runHosted(halves[0])).as(halves[0]).isEqualTo(halves[1]);
        }
    }

    @Test
    void recordedOrdersComeOutTheSameOnACarrier() throws IOException {
        FiberManager manager = managers.start(RoundRobin.factory(), 1);
        for (String line : recorded()) {
            String[] halves = line.split(" => ", -1);
            Script script = new Script(halves[0]);
            manager.spawn(() -> script.spawnAll(manager)).join();
            eventually().until(() -> manager.fibers().isEmpty());
            assertThat(script.order()).as(halves[0]).isEqualTo(halves[1]);
        }
    }

    @Test
    void theModelAgreesWithTheRecordings() throws IOException {
        for (String line : recorded()) {
            String[] halves = line.split(" => ", -1);
            assertThat(BoostModel.order(halves[0])).as(halves[0]).isEqualTo(halves[1]);
        }
    }

    @Test
    void generatedScriptsAgreeWithTheModel() {
        Random random = new Random(174);
        for (int round = 0; round < 500; round++) {
            String script = generate(random);
            assertThat(runHosted(script)).as(script).isEqualTo(BoostModel.order(script));
        }
    }

    /** Fibers join only later ones, so no script deadlocks. */
    private static String generate(Random random) {
        int fibers = random.nextInt(2, 6);
        List<String> lines = new ArrayList<>();
        for (int fiber = 0; fiber < fibers; fiber++) {
            StringBuilder line = new StringBuilder((char) ('A' + fiber) + " " + random.nextInt(-2, 4));
            for (int steps = random.nextInt(1, 4); steps > 0; steps--) {
                int kind = random.nextInt(fiber == fibers - 1 ? 2 : 3);
                line.append(
                        switch (kind) {
                            case 0 -> " y";
                            case 1 -> " p" + (char) ('A' + random.nextInt(fibers)) + "=" + random.nextInt(-2, 4);
                            default -> " j" + (char) ('A' + random.nextInt(fiber + 1, fibers));
                        });
            }
            lines.add(line.toString());
        }
        return String.join("; ", lines);
    }

    private static String runHosted(String text) {
        Script script = new Script(text);
        try (FiberManager manager = FiberManager.onCurrentThread(new RoundRobin())) {
            script.spawnAll(manager);
        }
        return script.order();
    }

    private static final class Script {
        private final String text;
        private final Map<Character, Fiber<?>> fibers = new ConcurrentHashMap<>();
        private final List<String> log = new CopyOnWriteArrayList<>();

        Script(String text) {
            this.text = text;
        }

        void spawnAll(FiberManager manager) {
            for (String line : text.split("; ", -1)) {
                String[] words = line.split(" ", -1);
                fibers.put(
                        line.charAt(0),
                        manager.fiber().priority(Integer.parseInt(words[1])).spawn(() -> play(words)));
            }
        }

        private void play(String[] words) {
            for (int index = 2; index < words.length; index++) {
                log.add(words[0] + (index - 1));
                String step = words[index];
                switch (step.charAt(0)) {
                    case 'y' -> ThisFiber.yieldNow();
                    case 'j' -> fibers.get(step.charAt(1)).join();
                    default -> fibers.get(step.charAt(1)).properties().setPriority(Integer.parseInt(step.substring(3)));
                }
            }
            log.add(words[0] + ".");
        }

        String order() {
            return String.join(" ", log);
        }
    }
}
