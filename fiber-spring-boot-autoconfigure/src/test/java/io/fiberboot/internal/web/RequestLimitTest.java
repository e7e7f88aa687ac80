package io.fiberboot.internal.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.internal.concurrent.TenantWeights;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The web server's part of the rule that {@code GateContract} holds groups and connections to. */
class RequestLimitTest {
    private final RouteTable routes = new RouteTable();
    private final TenantWeights weights = new TenantWeights();
    private RequestLimit limit = new RequestLimit(200, 1000, 1000);

    private boolean enter(Object request, String route, int priority, @Nullable String tenant, boolean isFinal) {
        RouteUsage usage = routes.named(route);
        return limit.tryEnter(
                request, usage, usage.attributes.withPriority(priority).withTenant(weights.tenant(tenant)), isFinal);
    }

    private int flood(String route, int priority, @Nullable String tenant, boolean isFinal) {
        int accepted = 0;
        while (enter(new Object(), route, priority, tenant, isFinal)) {
            accepted++;
        }
        return accepted;
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 16, 200})
    void whoeverHasMostIsRefusedFirst(int capacity) {
        limit = new RequestLimit(capacity, capacity, capacity);
        assertThat(flood("flood", 0, "loud", true)).isEqualTo(capacity * 3 / 4);

        Object request = new Object();
        assertThat(enter(request, "quiet", 0, "loud", true)).as("another route").isTrue();
        assertThat(enter(request, "flood", 0, "quiet", true))
                .as("another tenant")
                .isTrue();
        assertThat(enter(request, "flood", 1, "loud", true))
                .as("a higher priority")
                .isTrue();
        assertThat(enter(request, "quiet", -1, "quiet", true)).as("a lower one").isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anyNumberOfTenantsLeavesRoomForAHigherPriority(boolean afterBulk) {
        if (afterBulk) {
            flood("bulk", -10, null, true);
        }
        for (int tenant = 0; tenant < 1000; tenant++) {
            enter(new Object(), "query", 0, "tenant" + tenant, true);
        }

        assertThat(flood("checkout", 10, null, true)).isGreaterThanOrEqualTo(8);
    }

    @Test
    void quietTenantIsClassifiedHoweverManyOfALoudOnesAreInTheFilters() {
        flood("query", 0, "loud", true);
        for (int inFilters = 0; inFilters < 500; inFilters++) {
            assertThat(enter(new Object(), "query", 0, null, false)).isTrue();
        }
        Object quiet = new Object();

        assertThat(enter(quiet, "query", 0, null, false)).isTrue();
        assertThat(enter(quiet, "query", 0, "quiet", true)).isTrue();
    }

    @Test
    void unclassifiedRequestsOfOneRouteLeaveRoomForAnother() {
        flood("flood", 0, "loud", true);
        flood("flood", 0, null, false);

        assertThat(enter(new Object(), "quiet", 0, null, false)).isTrue();
    }

    @Test
    void noMixtureExceedsWhatFitsAndAProbeStillGetsIn() {
        Random random = new Random(1);
        int classified = 0;
        for (int request = 0; request < 20_000; request++) {
            boolean isFinal = random.nextBoolean();
            boolean entered = enter(new Object(), "route" + random.nextInt(500), request / 100, null, isFinal);
            classified += entered && isFinal ? 1 : 0;
        }

        assertThat(classified).isLessThanOrEqualTo(200);
        assertThat(limit.inProgress()).isBetween(750, 1000);
        assertThat(routes.all().stream().mapToInt(RouteUsage::inProgress).sum()).isEqualTo(limit.inProgress());
        assertThat(enter(new Object(), "health", Integer.MAX_VALUE, null, false))
                .isTrue();
    }
}
