package io.fiberboot.brokers;

import io.fiberboot.brokers.Applications.Occupant;
import io.fiberboot.brokers.Applications.Probe;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.context.ApplicationContext;

/** Has the group {@code narrow} refuse a listener for a while. */
final class Refusals {
    static final String NO_QUEUE = "fiber.schedulers.default.groups.narrow.queue-capacity=0";
    static final String SHORT_WAIT = "fiber.schedulers.default.groups.narrow.max-wait=20ms";

    private Refusals() {}

    static void begin(ApplicationContext context) throws InterruptedException {
        context.getBean(Occupant.class).occupy(context.getBean(Probe.class).gate);
    }

    /** The warning comes with the tenth refusal of one message, at which Kafka's container would skip it. */
    static void endAfterTen(ApplicationContext context, CapturedOutput output) {
        Applications.patiently().until(() -> output.getOut().contains("keeps a message until there is room"));
        context.getBean(Probe.class).gate.countDown();
    }
}
