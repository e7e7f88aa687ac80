package io.fiberboot.sample;

import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.Mockito.doAnswer;

import io.fiberboot.sample.orders.Export;
import io.fiberboot.sample.orders.OrderBook;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.BooleanSupplier;

/** Keeps exports of the workload {@code WAIT} in flight for as long as a test needs. */
final class HeldExports implements AutoCloseable {
    private final ConcurrentMap<Integer, CompletableFuture<Export>> answers = new ConcurrentHashMap<>();
    private final CompletableFuture<Export> closed = new CompletableFuture<>();

    HeldExports(OrderBook spy) throws InterruptedException {
        this(spy, () -> true);
    }

    /** Holds only the exports on whose thread the condition is true. */
    HeldExports(OrderBook spy, BooleanSupplier held) throws InterruptedException {
        doAnswer(call -> held.getAsBoolean()
                        ? CompletableFuture.anyOf(answer(call.getArgument(0)), closed)
                                .get()
                        : call.callRealMethod())
                .when(spy)
                .exportArchive(anyInt());
    }

    void release(int customer) {
        answer(customer).complete(new Export(customer, 0, 0));
    }

    @Override
    public void close() {
        closed.complete(new Export(0, 0, 0));
    }

    private CompletableFuture<Export> answer(int customer) {
        return answers.computeIfAbsent(customer, _ -> new CompletableFuture<>());
    }
}
