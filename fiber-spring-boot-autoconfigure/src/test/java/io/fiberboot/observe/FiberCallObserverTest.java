package io.fiberboot.observe;

import static io.fiberboot.testing.Managers.awaitState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.HotSpotDiagnosticMXBean.ThreadDumpFormat;
import io.fiberboot.autoconfigure.FiberAutoConfiguration;
import io.fiberboot.autoconfigure.FiberObservabilityAutoConfiguration;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberState;
import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.tck.TestObservationRegistry;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class FiberCallObserverTest {
    /** This registry throws if an observation is misused, by being stopped twice for one. */
    private final ObservationRegistry registry = TestObservationRegistry.create();

    private final List<FiberCallContext> stopped = new CopyOnWriteArrayList<>();
    private final CompletableFuture<String> release = new CompletableFuture<>();
    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(
                    AutoConfigurations.of(FiberAutoConfiguration.class, FiberObservabilityAutoConfiguration.class))
            .withPropertyValues(
                    "fiber.schedulers.default.groups.exports.max-concurrency=1",
                    "fiber.schedulers.default.groups.exports.queue-capacity=1")
            .withBean(ObservationRegistry.class, () -> registry)
            .withBean(Reports.class);

    @BeforeEach
    void collectCalls() {
        registry.observationConfig().observationHandler(new ObservationHandler<FiberCallContext>() {
            @Override
            public boolean supportsContext(Observation.Context context) {
                return context instanceof FiberCallContext;
            }

            @Override
            public void onStop(FiberCallContext context) {
                stopped.add(context);
            }
        });
    }

    @Test
    void callIsAChildOfTheCallersObservationAndIsCurrentOnTheFiber() {
        runner.run(context -> {
            Observation request = Observation.createNotStarted("request", registry);
            Fiber<Observation> fiber =
                    request.observeChecked(() -> context.getBean(Reports.class).quote(registry::getCurrentObservation));

            Observation current = fiber.join();
            assertThat(stopped).singleElement().isSameAs(current.getContext());
            assertThat(current.getContext().getParentObservation()).isSameAs(request);
            assertThat(registry.getCurrentObservation()).isNull();
        });
    }

    @Test
    void observationDescribesTheCallAndNotItsArguments() {
        runner.run(context -> {
            Fiber<String> fiber = context.getBean(Reports.class).export("hunter2", () -> "done");
            fiber.join();

            FiberCallContext call = stopped.getFirst();
            assertThat(call.getName()).isEqualTo("fiber.call");
            assertThat(call.getContextualName()).isEqualTo("Reports.export");
            assertThat(call.getLowCardinalityKeyValues())
                    .containsExactlyInAnyOrder(
                            KeyValue.of("code.namespace", Reports.class.getName()),
                            KeyValue.of("code.function", "export"),
                            KeyValue.of("scheduler", "default"),
                            KeyValue.of("group", "exports"),
                            KeyValue.of("priority", "low"),
                            KeyValue.of("outcome", "success"));
            assertThat(call.getHighCardinalityKeyValues())
                    .contains(KeyValue.of("fiber.priority", "-10"), KeyValue.of("fiber.id", Long.toString(fiber.id())))
                    .map(KeyValue::getKey)
                    .contains("fiber.admission.wait.ms", "fiber.ready.wait.ms");
            assertThat(call.toString()).doesNotContain("hunter2");
        });
    }

    @Test
    void exceptionIsTheObservationsError() {
        runner.run(context -> {
            IOException failure = new IOException("disk full");
            assertThatThrownBy(context.getBean(Reports.class).quote(() -> {
                        throw failure;
                    })::join)
                    .hasCause(failure);

            assertThat(outcomes()).containsExactly("error");
            assertThat(stopped.getFirst().getError()).isSameAs(failure);
        });
    }

    @Test
    void callsThatNeverStartAreObservedToo() {
        runner.run(context -> {
            Reports reports = context.getBean(Reports.class);
            Fiber<String> running = reports.export("", release::get);
            Fiber<String> waiting = reports.export("", release::get);
            assertThatThrownBy(() -> reports.export("", release::get)).isInstanceOf(FiberRejectedException.class);
            waiting.cancel(true);
            release.complete("done");
            running.join();

            assertThat(outcomes()).containsExactly("rejected", "cancelled", "success");
            assertThat(stopped.get(1).getError()).isNull();
        });
    }

    @Test
    void conventionBeanReplacesTheDefault() {
        runner.withBean(TieredConvention.class).run(context -> {
            context.getBean(Reports.class).quote(() -> "done").join();

            assertThat(stopped.getFirst().getLowCardinalityKeyValues())
                    .contains(KeyValue.of("tier", "gold"), KeyValue.of("outcome", "success"));
        });
    }

    @Test
    void callThatIsNotObservedStillSeesTheCallersObservation() {
        registry.observationConfig().observationPredicate((name, _) -> !name.equals("fiber.call"));
        runner.run(context -> {
            Observation request = Observation.createNotStarted("request", registry);
            Fiber<Observation> fiber =
                    request.observeChecked(() -> context.getBean(Reports.class).quote(registry::getCurrentObservation));

            assertThat(fiber.join()).isSameAs(request);
            assertThat(stopped).isEmpty();
        });
    }

    @Test
    void threadDumpShowsAFiberUnderItsMethodsName(@TempDir Path directory) {
        runner.run(context -> {
            awaitState(context.getBean(Reports.class).quote(release::get), FiberState.BLOCKED);
            Path dump = directory.resolve("threads.txt");
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                    .dumpThreads(dump.toString(), ThreadDumpFormat.TEXT_PLAIN);
            release.complete("done");

            assertThat(dump).content().contains("\"Reports.quote\" virtual");
        });
    }

    private List<String> outcomes() {
        return stopped.stream()
                .map(call -> call.getLowCardinalityKeyValue("outcome").getValue())
                .toList();
    }
}
