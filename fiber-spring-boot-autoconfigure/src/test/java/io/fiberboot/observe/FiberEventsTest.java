package io.fiberboot.observe;

import static io.fiberboot.observe.ObservedScheduler.oneThread;
import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.scheduler.GroupLimits;
import io.fiberboot.scheduler.SchedulerPolicy;
import io.fiberboot.testing.Gate;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

class FiberEventsTest {
    private final RecordingStream recording = new RecordingStream();
    private final List<RecordedEvent> events = new CopyOnWriteArrayList<>();
    private ObservedScheduler work;

    @AfterEach
    void close() {
        recording.close();
        work.close();
    }

    @Test
    void refusalIsRecordedWithTheCallersStack() {
        start("Rejection", oneThread(), GroupLimits.of(1).withQueueCapacity(0));
        work.holdPermit();
        assertThatThrownBy(() -> work.exports.fiber().name("late").priority(-4).spawn(() -> {}))
                .isInstanceOf(FiberRejectedException.class);

        RecordedEvent event = onlyEvent();
        assertThat(List.of("scheduler", "group", "fiberName", "reason"))
                .map(event::getString)
                .containsExactly("work", "exports", "late", "queue_full");
        assertThat(event.getInt("priority")).isEqualTo(-4);
        assertThat(event.getStackTrace().getFrames())
                .anyMatch(frame -> frame.getMethod().getName().equals("refusalIsRecordedWithTheCallersStack"));
    }

    @Test
    void expiredWaitIsRecordedAsARejection() {
        start("Rejection", oneThread(), GroupLimits.of(1).withMaxWait(Duration.ofMillis(1)));
        work.holdPermit();
        Fiber<?> expiring = work.exports.scheduleTask(() -> {});

        RecordedEvent event = onlyEvent();
        assertThat(event.getString("reason")).isEqualTo("wait_expired");
        assertThat(event.getLong("fiberId")).isEqualTo(expiring.id());
    }

    @Test
    void stallIsRecordedWithTheFibersStack() {
        start("Stall", oneThread(), GroupLimits.of(1));
        try (Gate _ = Gate.hold(work.manager)) {
            RecordedEvent event = onlyEvent();
            assertThat(event.getString("kind")).isEqualTo("computing");
            assertThat(event.getString("carrier")).startsWith("fiber-work-");
            assertThat(event.getString("fiberStack")).contains(Gate.class.getName());
            assertThat(event.getDuration("held")).isPositive();
        }
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void handOffIsRecorded() throws Exception {
        start("HandOff", oneThread(), GroupLimits.of(1));
        Fiber<?> blocker = work.blockCarrier();

        RecordedEvent event = onlyEvent();
        assertThat(event.getLong("fiberId")).isEqualTo(blocker.id());
        assertThat(event.getString("fiberStack")).contains("FileInputStream.read");
    }

    /** The recording enables nothing: the events must be on by default. */
    private void start(String type, SchedulerPolicy.Builder policy, GroupLimits limits) {
        work = new ObservedScheduler(policy, limits);
        FiberEvents.publish(work.schedulers);
        recording.onEvent("io.fiberboot." + type, event -> {
            if (event.getString("scheduler").equals("work")) {
                events.add(event);
            }
        });
        recording.setReuse(false);
        recording.startAsync();
    }

    private RecordedEvent onlyEvent() {
        eventually().until(() -> !events.isEmpty());
        assertThat(events).hasSize(1);
        assertThat(events.getFirst().getEventType().getCategoryNames()).containsExactly("Fibers");
        return events.getFirst();
    }
}
