package io.fiberboot.algorithm;

import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.carrier.ModelCarriers;
import io.fiberboot.internal.concurrent.Pace;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules of the sharing algorithms' queue, on a clock that the test moves. */
class TimeSharingQueueTest {
    private static final long MILLISECOND = 1_000_000;

    private final ModelCarriers model = new ModelCarriers();
    private final TimeSharingQueue queue = new TimeSharingQueue();
    private long now;
    private final TimeShares shares = new TimeShares(() -> now);

    private FiberContext pick() {
        shares.endTurn();
        return queue.poll(null, shares);
    }

    private FiberContext add(FiberContext fiber) {
        queue.add(fiber);
        return fiber;
    }

    private void addStarted(int count, int priority) {
        for (int index = 0; index < count; index++) {
            add(model.started(priority, false));
        }
    }

    /** Runs fibers that never end for 100 s, and returns the share of that time which each kind has had. */
    private <K> Map<K, Double> sharesBy(Function<FiberContext, K> kind, ToLongFunction<FiberContext> turnNanos) {
        Map<K, Double> time = new HashMap<>();
        while (now < 100_000 * MILLISECOND) {
            FiberContext fiber = pick();
            now += turnNanos.applyAsLong(fiber);
            time.merge(kind.apply(fiber), (double) turnNanos.applyAsLong(fiber), Double::sum);
            add(fiber);
        }
        time.replaceAll((_, nanos) -> nanos / now);
        return time;
    }

    private static int priorityOf(FiberContext fiber) {
        return fiber.properties().getPriority();
    }

    @ParameterizedTest
    @CsvSource({"100,50000", "50000,100", "1000,1000"})
    void lowerPrioritiesShareASixteenthOfTheTimeHoweverLongTheirTurnsAre(long urgentMicros, long lowerMicros) {
        addStarted(500, -10);
        addStarted(1, 0);
        addStarted(4, 10);

        Map<Integer, Double> time = sharesBy(
                TimeSharingQueueTest::priorityOf,
                fiber -> 1000 * (priorityOf(fiber) == 10 ? urgentMicros : lowerMicros));

        assertThat(time.get(0) + time.get(-10)).isBetween(0.06, 0.065);
        assertThat(time.get(0)).as("the priority in between").isGreaterThan(0.02);
    }

    @Test
    void aFewHigherFibersKeepTheirStrictOrderHoweverLongTheyTake() {
        addStarted(1, 0);
        addStarted(15, 10);
        for (int picks = 0; picks < 15; picks++) {
            assertThat(priorityOf(pick())).isEqualTo(10);
            now += 1000 * MILLISECOND;
        }
    }

    @Test
    void fibersThatKeepWakingFromLocksGetUpToASixteenthBeyondTheirOwnPart() {
        addStarted(100, 0);
        add(model.started(0, true));
        add(model.started(0, true));

        Map<Boolean, Double> time = sharesBy(FiberContext::wokeFromLock, _ -> MILLISECOND / 10);

        double ownPart = 2.0 / 102;
        assertThat(time.get(true)).isBetween(2 * ownPart, ownPart + 1.0 / 16);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void urgentFibersThatKeepWakingFromLocksStarveNobody(boolean wokeFromALockToo) {
        add(model.started(0, wokeFromALockToo));
        add(model.started(10, true));
        add(model.started(10, true));

        assertThat(sharesBy(TimeSharingQueueTest::priorityOf, _ -> MILLISECOND).get(0))
                .isBetween(0.06, 0.065);
    }

    @Test
    void shortCallsKeepGettingInPastEqualsThatNeverEnd() {
        addStarted(4, 0);
        for (int index = 0; index < 100; index++) {
            add(model.fiber(0));
        }
        int started = 0;
        for (int picks = 0; picks < 1600; picks++) {
            FiberContext fiber = pick();
            if (fiber.isUnderWay()) {
                add(fiber);
            } else {
                started++;
            }
        }
        assertThat(started).isEqualTo(100);
    }

    @Test
    void anOvertakingPickTakesOnlyWhatIsAboveTheTurn() {
        FiberContext boosted = add(model.started(0, true));
        FiberContext urgent = add(model.fiber(10));

        assertThat(queue.pollAbove(Ranks.of(0, Pace.ORDINARY), null)).isSameAs(urgent);
        assertThat(queue.pollAbove(Ranks.of(0, Pace.ORDINARY), null)).isNull();
        assertThat(queue.pollAbove(Ranks.of(-1, Pace.ORDINARY), null)).isSameAs(boosted);
    }

    @Test
    void fibersThatHaveTheirAnswerGoBeforeTheirEqualsWithoutShuttingThemOut() {
        addStarted(100, 0);
        FiberContext answered = add(model.answered(0));
        assertThat(pick()).isSameAs(answered);
        add(answered);

        assertThat(sharesBy(FiberContext::wokeFromEvent, _ -> MILLISECOND).get(false))
                .isBetween(0.06, 0.065);
    }
}
