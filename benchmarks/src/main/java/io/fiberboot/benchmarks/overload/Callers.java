package io.fiberboot.benchmarks.overload;

import io.fiberboot.benchmarks.trial.Arrivals;
import io.fiberboot.benchmarks.trial.Connection;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.Trial;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The clients of one path, who arrive in one period after another, and what became of them. */
final class Callers {
    private final String path;
    private final Manner manner;
    private final Duration timeout;
    private final Arrivals arrivals;
    private final Queue<Call> calls = new ConcurrentLinkedQueue<>();
    private long now = System.nanoTime();

    /** A client's time runs from when its first try was due. */
    private record Call(long due, long end, boolean served) {}

    record Period(long from, long to) {
        boolean holds(long time) {
            return time - from >= 0 && time - to < 0;
        }
    }

    Callers(int port, String path, Manner manner, Duration timeout) {
        this.path = path;
        this.manner = manner;
        this.timeout = timeout;
        arrivals = new Arrivals(port, this::call);
    }

    /** Goes on from the end of the last period, and returns when this one is over. */
    Period arrive(double perSecond, double seconds) {
        Period period = new Period(now, now + Trial.scaled(seconds).toNanos());
        arrivals.send(perSecond, period.from, period.to);
        now = period.to;
        return period;
    }

    private void call(Connection connection, long due) {
        boolean served = false;
        long end = due;
        for (int left = manner.tries;
                left > 0 && !served && !Thread.currentThread().isInterrupted();
                left--) {
            long deadline = end + timeout.toNanos();
            int status = manner == Manner.POST ? connection.post(path, deadline) : connection.get(path, deadline);
            end = System.nanoTime();
            served = status == 200 && end - deadline <= 0;
        }
        calls.add(new Call(due, end, served));
    }

    void await() throws InterruptedException {
        arrivals.await();
    }

    void abandon() throws InterruptedException {
        arrivals.abandon();
    }

    /** Reports the answers that came in time during the period, as a share of the capacity. */
    void reportGoodput(String cell, Period period, double capacity) {
        List<Call> served = calls.stream()
                .filter(call -> call.served && period.holds(call.end))
                .toList();
        Metric.SHARE.report(cell, 100e9 * served.size() / (period.to - period.from) / capacity);
        reportLatency(cell, served);
    }

    /** Reports how many of those who came during the period were served. */
    void reportFate(String cell, Period period) {
        List<Call> came = calls.stream().filter(call -> period.holds(call.due)).toList();
        List<Call> served = came.stream().filter(Call::served).toList();
        Metric.SHARE.report(cell, 100.0 * served.size() / came.size());
        reportLatency(cell, served);
    }

    /** Reports the longest time that anybody still waited after a later client had its answer. */
    void reportOvertaking(String cell) {
        List<Call> byAnswer = calls.stream()
                .filter(Call::served)
                .sorted(Comparator.comparingLong(Call::end))
                .toList();
        long longest = 0;
        for (Call call : byAnswer) {
            Call first = byAnswer.stream()
                    .filter(other -> other.due - call.due >= 0)
                    .findFirst()
                    .orElseThrow();
            longest = Math.max(longest, call.end - first.end);
        }
        Metric.MILLIS.report(cell, longest / 1e6);
    }

    private static void reportLatency(String cell, List<Call> served) {
        long[] nanos =
                served.stream().mapToLong(call -> call.end - call.due).sorted().toArray();
        if (nanos.length > 0) {
            Metric.P99.report(cell, nanos[(int) Math.ceil(0.99 * nanos.length) - 1] / 1e6);
        }
    }
}
