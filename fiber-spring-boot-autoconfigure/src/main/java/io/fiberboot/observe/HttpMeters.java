package io.fiberboot.observe;

import static io.fiberboot.observe.Vocabulary.word;
import static java.util.Objects.requireNonNull;

import io.fiberboot.internal.http.HostPattern;
import io.fiberboot.internal.http.Peers;
import io.fiberboot.internal.http.PoolListener;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Publishes the meters under {@code fiber.http}. They are tagged with a peer's pattern, as hosts are without number.
 *
 * @hidden
 */
public final class HttpMeters implements PoolListener {
    private static final String PEER = "peer";

    private final Map<HostPattern, OfPeer> peers = new HashMap<>();
    private final OfPeer others;

    private record OfPeer(Map<PriorityBand, List<Timer>> waits, AtomicInteger waiting, List<Counter> timeouts) {}

    /** Creates meters that go to each of the registries. */
    public HttpMeters(Peers peers, List<MeterRegistry> registries) {
        peers.patterns().forEach(peer -> this.peers.computeIfAbsent(peer, _ -> register(peer.toString(), registries)));
        others = register("none", registries);
    }

    private static OfPeer register(String peer, List<MeterRegistry> registries) {
        Map<PriorityBand, List<Timer>> waits = new EnumMap<>(PriorityBand.class);
        for (PriorityBand band : PriorityBand.values()) {
            Timer.Builder timer = Timer.builder("fiber.http.wait")
                    .description("Time that an outgoing call waited for a connection")
                    .tags(PEER, peer, "priority", word(band));
            waits.put(band, registries.stream().map(timer::register).toList());
        }
        AtomicInteger waiting = new AtomicInteger();
        registries.forEach(Gauge.builder("fiber.http.waiting", waiting::get)
                .description("Outgoing calls that wait for their turn at a connection")
                .tag(PEER, peer)::register);
        Counter.Builder timeouts = Counter.builder("fiber.http.timeouts")
                .description("Outgoing calls that got no connection in time")
                .tag(PEER, peer);
        return new OfPeer(
                waits, waiting, registries.stream().map(timeouts::register).toList());
    }

    private OfPeer of(@Nullable HostPattern peer) {
        return peers.getOrDefault(peer, others);
    }

    @Override
    public void waiting(@Nullable HostPattern peer, int change) {
        of(peer).waiting.addAndGet(change);
    }

    @Override
    public void waited(@Nullable HostPattern peer, int priority, long nanos) {
        for (Timer timer : requireNonNull(of(peer).waits.get(PriorityBand.of(priority)))) {
            timer.record(nanos, TimeUnit.NANOSECONDS);
        }
    }

    @Override
    public void timedOut(@Nullable HostPattern peer) {
        of(peer).timeouts.forEach(Counter::increment);
    }
}
