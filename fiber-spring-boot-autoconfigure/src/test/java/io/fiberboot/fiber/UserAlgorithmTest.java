package io.fiberboot.fiber;

import static io.fiberboot.testing.Managers.awaitState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.testing.Gate;
import io.fiberboot.testing.Managers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class UserAlgorithmTest {
    @RegisterExtension
    final Managers managers = new Managers();

    /** Passes every fiber that becomes ready to the next carrier of a ring. */
    private static final class Relay extends Algorithm {
        private final Queue<FiberContext> arrivals = new ConcurrentLinkedQueue<>();
        private Relay next;

        static List<Relay> ring(int threads) {
            List<Relay> ring = Stream.generate(Relay::new).limit(threads).toList();
            IntStream.range(0, threads).forEach(index -> ring.get(index).next = ring.get((index + 1) % threads));
            return ring;
        }

        @Override
        public void awakened(FiberContext fiber) {
            fiber.detach();
            next.arrivals.add(fiber);
            next.wakeUp();
        }

        @Override
        public FiberContext pickNext() {
            FiberContext fiber = arrivals.poll();
            if (fiber != null) {
                FiberContext.active().attach(fiber);
            }
            return fiber;
        }

        @Override
        public boolean hasReadyFibers() {
            return !arrivals.isEmpty();
        }
    }

    @Test
    void anAlgorithmMigratesFibersWithDetachAndAttach() {
        FiberManager manager = managers.start(Relay::ring, 3);
        Fiber<String> route = manager.spawn(() -> {
            StringBuilder carriers = new StringBuilder();
            for (int hop = 0; hop < 7; hop++) {
                String thread = Thread.currentThread().toString();
                carriers.append(thread.charAt(thread.length() - 1));
                if (hop % 2 == 0) {
                    ThisFiber.yieldNow();
                } else {
                    Thread.sleep(Duration.ofMillis(20));
                }
            }
            return carriers.toString();
        });
        assertThat(route.join()).startsWith("12").contains("0");
        assertThat(manager.statistics().carriers()).allMatch(carrier -> carrier.migrations() > 0);
    }

    /** Waits for channels while it is idle, and wakes the fibers that are attached to their keys. */
    private static final class Selecting extends Fifo {
        private final Selector selector;

        Selecting(Selector selector) {
            this.selector = selector;
        }

        @Override
        public void suspendUntil(long deadlineNanos) {
            long millis =
                    deadlineNanos == NO_DEADLINE ? 0 : Math.max(1, (deadlineNanos - System.nanoTime()) / 1_000_000);
            try {
                selector.select(
                        key -> {
                            key.cancel();
                            ((FiberContext) key.attachment()).setReady();
                        },
                        millis);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public void wakeUp() {
            selector.wakeup();
        }
    }

    @Test
    void anAlgorithmWaitsOnASelector() throws Exception {
        Pipe pipe = Pipe.open();
        try (Selector selector = Selector.open();
                Pipe.SourceChannel source = pipe.source();
                Pipe.SinkChannel sink = pipe.sink();
                FiberManager manager = managers.start(_ -> List.of(new Selecting(selector)), 1)) {
            Fiber<Byte> reader = manager.spawn(() -> {
                source.configureBlocking(false).register(selector, SelectionKey.OP_READ, FiberContext.active());
                FiberContext.active().suspend();
                ByteBuffer buffer = ByteBuffer.allocate(1);
                source.read(buffer);
                return buffer.get(0);
            });
            awaitState(reader, FiberState.BLOCKED);
            manager.spawn(() -> {
                ThisFiber.sleep(Duration.ofMillis(5));
                return sink.write(ByteBuffer.wrap(new byte[] {7}));
            });
            assertThat(reader.join()).isEqualTo((byte) 7);
        }
    }

    private static final class Ticket extends FiberProperties {
        private volatile int number;

        Ticket(FiberContext fiber) {
            super(fiber);
        }

        void setNumber(int number) {
            this.number = number;
            notifyChanged();
        }
    }

    /** Runs the lowest ticket first, from a container that is no ReadyQueue. */
    private static final class LowestTicket extends AlgorithmWithProperties<Ticket> {
        final List<String> changes = new CopyOnWriteArrayList<>();
        private final Map<FiberContext, Integer> ready = new TreeMap<>();

        @Override
        protected Ticket newProperties(FiberContext fiber) {
            return new Ticket(fiber);
        }

        @Override
        protected void awakened(FiberContext fiber, Ticket ticket) {
            ready.put(fiber, ticket.number);
        }

        @Override
        protected void propertyChange(FiberContext fiber, Ticket ticket) {
            changes.add(
                    ticket.number + " by dispatcher: " + FiberContext.active().is(ContextType.DISPATCHER));
            ready.replace(fiber, properties(fiber).number);
        }

        @Override
        public FiberContext pickNext() {
            FiberContext next = ready.entrySet().stream()
                    .min(Map.Entry.comparingByValue())
                    .map(Map.Entry::getKey)
                    .orElse(null);
            if (next != null) {
                ready.remove(next);
            }
            return next;
        }

        @Override
        public boolean hasReadyFibers() {
            return !ready.isEmpty();
        }
    }

    @Test
    void aChangeFromAnotherThreadReachesPropertyChangeOnlyWhileTheFiberIsReady() {
        LowestTicket algorithm = new LowestTicket();
        FiberManager manager = managers.start(_ -> List.of(algorithm), 1);
        List<Integer> order = new CopyOnWriteArrayList<>();
        List<Fiber<?>> fibers = new ArrayList<>();
        AtomicBoolean changed = new AtomicBoolean();
        try (Gate _ = Gate.hold(manager)) {
            manager.spawn(() -> {
                while (!changed.get()) {
                    Thread.onSpinWait();
                }
            });
            for (int number : List.of(1, 2, 3)) {
                fibers.add(manager.fiber()
                        .properties(properties -> ((Ticket) properties).setNumber(number))
                        .spawn(() -> order.add(number)));
            }
        }
        awaitState(fibers.getLast(), FiberState.READY);
        fibers.getLast().properties(Ticket.class).setNumber(0);
        changed.set(true);
        fibers.forEach(Fiber::join);
        fibers.getFirst().properties(Ticket.class).setNumber(9);
        manager.spawn(() -> {}).join();

        assertThat(order).containsExactly(3, 1, 2);
        assertThat(algorithm.changes).containsExactly("0 by dispatcher: true");
    }

    @Test
    void aFloodOfChangesTakesBoundedRoomAndTheLastOneCounts() {
        LowestTicket algorithm = new LowestTicket();
        try (FiberManager manager = FiberManager.onCurrentThread(algorithm)) {
            Fiber<?> waiting = manager.fiber()
                    .properties(properties -> ((Ticket) properties).setNumber(1))
                    .spawn(() -> {});
            manager.spawn(() -> IntStream.rangeClosed(2, 100_000).forEach(waiting.properties(Ticket.class)::setNumber));
        }
        assertThat(algorithm.changes).hasSizeLessThan(100).last().asString().startsWith("100000 ");
    }

    @Test
    void aWakeUpThatComesBeforeTheWaitIsNotLost() {
        Algorithm algorithm = new Fifo();
        algorithm.wakeUp();
        algorithm.suspendUntil(Algorithm.NO_DEADLINE);

        long deadline = System.nanoTime() + 2_000_000;
        algorithm.suspendUntil(deadline);
        assertThat(System.nanoTime() - deadline).isNotNegative();
    }

    @Test
    void anAlgorithmServesOneCarrierAtATime() {
        Algorithm algorithm = new Fifo();
        assertThatThrownBy(() -> managers.start(AlgorithmFactory.perThread(() -> algorithm), 2))
                .hasMessageContaining("already serves a carrier");
        assertThatThrownBy(() -> managers.start(_ -> List.of(algorithm), 2))
                .hasMessageContaining("one algorithm for each of 2 threads");
        managers.start(_ -> List.of(algorithm), 1).close();
        assertThat(managers.start(_ -> List.of(algorithm), 1)
                        .spawn(() -> "again")
                        .join())
                .isEqualTo("again");
    }
}
