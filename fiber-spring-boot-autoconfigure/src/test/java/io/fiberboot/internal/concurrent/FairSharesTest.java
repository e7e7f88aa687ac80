package io.fiberboot.internal.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Some servers take calls from the tenants' queues, on a clock that the test moves. */
class FairSharesTest {
    private record Call(String tenant, long nanos) {}

    private record Use(Call call, FairShares<Queue<Call>>.Account account, double estimate, long end) {}

    private final TenantWeights weights = new TenantWeights();
    private final FairShares<Queue<Call>> shares = new FairShares<>(ArrayDeque::new);
    private final Queue<Use> uses = new PriorityQueue<>(Comparator.comparingLong(Use::end));
    private int servers = 2;
    private long now;

    private void add(String tenant, long nanos, int calls) {
        var account = shares.open(0, new Party(weights.tenant(tenant), null));
        for (int call = 0; call < calls; call++) {
            account.queue.add(new Call(tenant, nanos));
        }
        account.setWaiting(true);
    }

    /** Ends the earliest use if all servers are busy, and begins the next. */
    private Call next() {
        if (uses.size() == servers) {
            endOne();
        }
        var account = shares.first(0);
        Call call = account.queue.remove();
        uses.add(new Use(call, account, account.begin(), now + call.nanos));
        account.setWaiting(!account.queue.isEmpty());
        return call;
    }

    private void endOne() {
        Use ended = uses.remove();
        now = ended.end;
        ended.account.end(ended.estimate, ended.call.nanos);
    }

    /** Keeps each tenant as busy as it is, and returns the share of the time that the given one gets. */
    private double shareOf(String tenant) {
        Map<Boolean, Long> time = new HashMap<>(Map.of(true, 0L, false, 0L));
        for (int picks = 0; picks < 50_000; picks++) {
            Call call = next();
            time.merge(call.tenant.equals(tenant), call.nanos, Long::sum);
            add(call.tenant, call.nanos, 1);
        }
        return (double) time.get(true) / (time.get(true) + time.get(false));
    }

    @ParameterizedTest
    @CsvSource({"1,1,10", "2,3,10", "2,3,1000", "10,1,10", "10,4,1000"})
    void busyTenantsShareTheTimeByWeightHoweverLongTheirCallsAre(int servers, int weight, long nanos) {
        this.servers = servers;
        weights.set(Map.of("ACME_CORP", weight));
        add("acme-corp", nanos, 50);
        add("globex", 100, 50);

        assertThat(shareOf("acme-corp")).isCloseTo(weight / (weight + 1.0), within(0.01));
    }

    @Test
    void newWeightHoldsForCallsThatAreQueued() {
        add("acme", 100, 50);
        add("globex", 100, 50);
        assertThat(shareOf("acme")).isCloseTo(0.5, within(0.01));

        weights.change(Map.of("acme", 9));

        assertThat(shareOf("acme")).isCloseTo(0.9, within(0.01));
    }

    @Test
    void nameThatOnlyLooksLikeAnothersDoesNotGetItsWeight() {
        weights.set(Map.of("acme", 9));

        assertThat(weights.tenant("A.C.M.E").weight()).isOne();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 10})
    void quietTenantIsAlwaysNext(int servers) {
        this.servers = servers;
        SplittableRandom random = new SplittableRandom(servers);
        add("flood", 5_000, 50_000);
        for (int round = 0; round < 2_000; round++) {
            for (int bulk = random.nextInt(servers + 1, 2 * servers + 3); bulk > 0; bulk--) {
                next();
            }
            add("quiet", 20, 1);

            assertThat(next().tenant).isEqualTo("quiet");
        }
    }

    @Test
    void idleTenantSavesNoCredit() {
        add("early", 100, 50);
        assertThat(shareOf("early")).isOne();
        add("late", 100, 50);

        assertThat(shareOf("late")).isCloseTo(0.5, within(0.01));
    }

    @Test
    void tenantsThatComeAndGoLeaveNothingAndStarveNobody() {
        add("steady", 100, 2);
        int mostAccounts = 0;
        int steadyCalls = 0;
        for (int tenant = 0; tenant < 200_000; tenant++) {
            add("passing-" + tenant, 100, 1);
            while (next().tenant.equals("steady")) {
                steadyCalls++;
                add("steady", 100, 1);
            }
            mostAccounts = Math.max(mostAccounts, shares.size());
        }
        next();
        next();
        endOne();
        endOne();

        assertThat(mostAccounts).isLessThan(20);
        assertThat(steadyCalls).isGreaterThan(20_000);
        assertThat(shares.size()).isZero();
    }
}
