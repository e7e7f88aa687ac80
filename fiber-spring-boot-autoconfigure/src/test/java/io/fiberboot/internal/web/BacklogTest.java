package io.fiberboot.internal.web;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs a backlog beside a model of a server that needs 10 ms for each request. Times are in milliseconds. */
class BacklogTest {
    private static final int WORK = 10;
    private static final int ROUND = 20;
    private static final int FOR_EVER = Integer.MAX_VALUE;

    private final Deque<Call> line = new ArrayDeque<>();
    private final List<Call> servedInTime = new ArrayList<>();
    private final Random random = new Random(1);
    private Backlog backlog = new Backlog();
    private int now;
    private boolean hasSwitched;

    private record Call(int arrival, int patience) {}

    private void arrive(double perSecond, int patience) {
        if (random.nextDouble() < perSecond / 1000) {
            line.add(new Call(now, patience));
        }
    }

    private long age(Call call) {
        return TimeUnit.MILLISECONDS.toNanos(now - call.arrival);
    }

    private boolean hasLeft(Call call, int time) {
        return time - call.arrival >= call.patience;
    }

    private void run(int millis, Runnable eachMillisecond) {
        for (int end = now + millis; now < end; now++) {
            eachMillisecond.run();
            if (now % WORK == 0) {
                serveOne();
            }
            if (now % ROUND == 0) {
                endRound();
            }
        }
    }

    private void serveOne() {
        while (!line.isEmpty()) {
            Call call = backlog.isNewestFirst() ? line.removeLast() : line.removeFirst();
            if (hasLeft(call, now + WORK)) {
                backlog.gaveUp(age(call));
            } else {
                backlog.served();
                servedInTime.add(call);
            }
            if (!hasLeft(call, now)) {
                return;
            }
        }
    }

    private void endRound() {
        line.stream().filter(call -> hasLeft(call, now)).forEach(call -> backlog.gaveUp(age(call)));
        line.removeIf(call -> hasLeft(call, now));
        line.forEach(call -> backlog.waiting(age(call), true));
        if (!backlog.endRound(TimeUnit.MILLISECONDS.toNanos(ROUND))) {
            backlog = new Backlog();
        }
        hasSwitched |= backlog.isNewestFirst();
    }

    @ParameterizedTest
    @CsvSource({"105, 1000", "120, 1000", "120, 5000", "200, 1000", "200, 5000", "500, 1000", "500, 5000"})
    void overloadedServerAnswersNearlyAllThatItCanInTime(int perSecond, int patience) {
        run(60_000, () -> arrive(perSecond, patience));

        assertThat(servedInTime).hasSizeGreaterThan(5_700);
    }

    @ParameterizedTest
    @ValueSource(ints = {20, 100, 200, 390})
    void oneImpatientClientLeavesAPatientLineInItsOrder(int patience) {
        run(20_000, () -> {
            while (line.size() < 40) {
                line.add(new Call(now, FOR_EVER));
            }
            if (line.stream().allMatch(call -> call.patience == FOR_EVER)) {
                line.add(new Call(now, patience));
            }
        });

        assertThat(hasSwitched).isFalse();
    }

    @Test
    void patientCallersAmongThoseWhoGiveUpAreNotStarved() {
        run(30_000, () -> {
            arrive(190, 1000);
            arrive(10, FOR_EVER);
            assertThat(line.isEmpty() || now - line.getFirst().arrival < 3000).isTrue();
        });

        assertThat(hasSwitched).isTrue();
        assertThat(servedInTime).hasSizeGreaterThan(2_700);
    }

    @Test
    void orderOfArrivalComesBackWithAPatientLineThatNeverEmpties() {
        run(3_000, () -> arrive(200, 1000));
        assertThat(backlog.isNewestFirst()).isTrue();

        run(5_000, () -> {
            while (line.size() < 40) {
                line.add(new Call(now, FOR_EVER));
            }
        });

        assertThat(backlog.isNewestFirst()).isFalse();
    }
}
