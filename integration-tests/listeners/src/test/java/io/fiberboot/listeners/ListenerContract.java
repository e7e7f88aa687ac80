package io.fiberboot.listeners;

import static io.fiberboot.listeners.Jobs.FLAKY;
import static io.fiberboot.listeners.Jobs.SLOW;
import static io.fiberboot.listeners.Jobs.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.listeners.Jobs.Occupant;
import java.util.List;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** What holds for the listeners of every broker. Each is in the group {@code narrow}, and runs {@link Jobs}. */
@Timeout(120)
@ExtendWith(OutputCaptureExtension.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ListenerContract {

    abstract List<Class<?>> listeners();

    /** Returns an application whose containers consume from a new queue. */
    abstract ApplicationContextRunner application() throws Exception;

    abstract void send(String job) throws Exception;

    /** Returns the number of messages that the broker still has, with those that it has delivered. */
    abstract long unacknowledged() throws Exception;

    @ParameterizedTest
    @MethodSource("listeners")
    void failedMessageComesAgain(Class<?> listener) throws Exception {
        application().withBean(listener).run(context -> {
            Jobs jobs = context.getBean(Jobs.class);

            send(FLAKY);

            patiently().until(() -> !jobs.begun.isEmpty() && unacknowledged() == 0);
            assertThat(jobs.begun).containsExactly(FLAKY, FLAKY);
        });
    }

    @ParameterizedTest
    @MethodSource("listeners")
    void refusedMessageIsKeptAndItsConsumerGoesOn(Class<?> listener, CapturedOutput output) throws Exception {
        application().withBean(listener).run(context -> {
            Jobs jobs = context.getBean(Jobs.class);
            context.getBean(Occupant.class).occupy();
            int before = output.getOut().length();

            send("refused");
            patiently().until(() -> output.getOut().indexOf("keeps a message until there is room", before) >= 0);
            assertThat(unacknowledged()).isOne();
            jobs.gate.countDown();
            patiently().until(() -> unacknowledged() == 0);
            send("next");

            patiently().untilAsserted(() -> assertThat(jobs.begun).containsExactly("refused", "next"));
        });
    }

    /** For a listener that returns a future, and is in no group. */
    void assertThatConsumerGoesOnDuringABody(Class<?> listener) throws Exception {
        application().withBean(listener).run(context -> {
            Jobs jobs = context.getBean(Jobs.class);

            send(SLOW);
            patiently().until(() -> jobs.begun.contains(SLOW));
            send("next");

            patiently().until(() -> jobs.begun.contains("next") && unacknowledged() == 1);
            jobs.gate.countDown();
            patiently().until(() -> unacknowledged() == 0);
        });
    }
}
