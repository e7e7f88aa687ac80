package io.fiberboot.scheduler;

import static io.fiberboot.testing.Managers.awaitState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.carrier.RuntimeManager;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.testing.BuiltIn;
import io.fiberboot.testing.Gate;
import io.fiberboot.testing.Managers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Tenants on real carriers and in groups, and limits that change meanwhile. */
class TenantsTest {
    @RegisterExtension
    final Managers managers = new Managers();

    private final List<String> order = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Boolean> release = new CompletableFuture<>();

    private FiberManager oneCarrier(BuiltIn algorithm) {
        return managers.start(
                FiberManager.builder(algorithm.factory()).threads(1).spareThreads(0));
    }

    private List<Fiber<Boolean>> note(FiberBuilder fiber, String tenant, int calls) {
        return Stream.generate(() -> fiber.tenant(tenant).spawn(() -> order.add(tenant)))
                .limit(calls)
                .toList();
    }

    private List<Fiber<Boolean>> block(FiberBuilder fiber, int calls) {
        return Stream.generate(() -> fiber.spawn(release::join)).limit(calls).toList();
    }

    @ParameterizedTest
    @CsvSource({"SHARED_WORK,flood,quiet", "SHARED_WORK,'',quiet", "SHARED_WORK,flood,''", "WORK_STEALING,flood,quiet"})
    void quietTenantDoesNotQueueForACarrierBehindAnothersBacklog(BuiltIn algorithm, String flood, String quiet) {
        FiberManager manager = oneCarrier(algorithm);
        List<Fiber<Boolean>> all = new ArrayList<>();
        try (Gate _ = Gate.hold(manager)) {
            all.addAll(note(manager.fiber(), flood, 300));
            all.addAll(note(manager.fiber(), quiet, 1));
        }
        all.forEach(Fiber::join);

        assertThat(order.indexOf(quiet)).isLessThanOrEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource
    void priorityComesBeforeFairness(BuiltIn algorithm) {
        FiberManager manager = oneCarrier(algorithm);
        List<Fiber<Boolean>> all = new ArrayList<>();
        try (Gate _ = Gate.hold(manager)) {
            all.addAll(note(manager.fiber(), "quiet", 1));
            all.addAll(note(manager.fiber(), "promoted", 1));
            all.addAll(note(manager.fiber().priority(1), "flood", 5));
            all.get(1).promote(2);
        }
        all.forEach(Fiber::join);

        assertThat(order).startsWith("promoted").endsWith("quiet");
    }

    @Test
    void childInheritsItsParentsTenantUnlessItNamesOne() {
        FiberManager manager = oneCarrier(BuiltIn.SHARED_WORK);

        Fiber<String> parent = manager.fiber()
                .tenant("acme")
                .spawn(() -> manager.spawn(TenantsTest::tenant).join()
                        + manager.fiber()
                                .tenant("globex")
                                .spawn(TenantsTest::tenant)
                                .join()
                        + manager.fiber()
                                .tenant(null)
                                .spawn(TenantsTest::tenant)
                                .join());

        assertThat(parent.join()).isEqualTo("acme globex null ");
    }

    private static String tenant() {
        return FiberContext.active().properties().getTenant() + " ";
    }

    @Test
    void quietTenantDoesNotQueueForAPermitBehindAnothersBacklog() {
        FiberManager manager = oneCarrier(BuiltIn.SHARED_WORK);
        ScheduleGroup group = new ScheduleGroup(manager, "exports", GroupLimits.of(1));
        List<Fiber<Boolean>> all = new ArrayList<>(block(group.fiber().tenant("first"), 1));
        all.addAll(note(group.fiber(), "", 10));
        all.addAll(note(group.fiber(), "flood", 290));
        all.addAll(note(group.fiber(), "quiet", 1));

        release.complete(true);
        all.forEach(Fiber::join);

        assertThat(order.subList(0, 3)).containsExactlyInAnyOrder("", "flood", "quiet");
    }

    @Test
    void tenantThatFillsAQueueIsRefusedBeforeAnyOther() {
        FiberManager manager =
                managers.start(FiberManager.builder(SharedWork.factory()).capacity(100));
        ScheduleGroup group =
                new ScheduleGroup(manager, "exports", GroupLimits.of(1).withQueueCapacity(100));
        block(group.fiber().tenant("flood"), 101);
        block(manager.fiber().tenant("flood"), 99);

        for (FiberBuilder fiber : List.of(group.fiber(), manager.fiber())) {
            assertThatThrownBy(() -> block(fiber.tenant("flood"), 1)).isInstanceOf(FiberRejectedException.class);
            assertThat(block(fiber.tenant("quiet"), 10)).hasSize(10);
            assertThatThrownBy(() -> block(fiber.tenant("second flood"), 100))
                    .isInstanceOf(FiberRejectedException.class);
            assertThat(block(fiber.tenant(null), 10)).hasSize(10);
        }
        release.complete(true);
    }

    @Test
    void raisingAGroupsLimitAdmitsAtOnceAndLoweringItInterruptsNobody() {
        ScheduleGroup group = new ScheduleGroup(oneCarrier(BuiltIn.SHARED_WORK), "exports", GroupLimits.of(1));
        List<CompletableFuture<Boolean>> releases =
                Stream.generate(CompletableFuture<Boolean>::new).limit(5).toList();
        List<Fiber<Boolean>> fibers = releases.stream()
                .map(own -> group.fiber().spawn(() -> own.get()))
                .toList();

        group.setLimits(GroupLimits.of(3));
        assertThat(group.running()).isEqualTo(3);
        awaitState(fibers.get(2), FiberState.BLOCKED);

        group.setLimits(GroupLimits.of(1).withQueueCapacity(0));
        assertThatThrownBy(() -> group.scheduleTask(() -> {})).isInstanceOf(FiberRejectedException.class);
        for (int index = 0; index < 5; index++) {
            assertThat(group.running()).isEqualTo(Math.max(1, 3 - index));
            releases.get(index).complete(true);
            assertThat(fibers.get(index).join()).isTrue();
        }
    }

    @Test
    void capacityChangesAndABadValueChangesNothing() {
        FiberManager manager = oneCarrier(BuiltIn.SHARED_WORK);
        List<Fiber<Boolean>> accepted = block(manager.fiber(), 3);
        manager.setTenantWeights(Map.of("acme", 2));

        manager.setCapacity(2);
        assertThatThrownBy(() -> block(manager.fiber(), 1)).hasMessageContaining("capacity of 2");
        manager.setCapacity(4);
        block(manager.fiber(), 1);
        assertThatIllegalArgumentException().isThrownBy(() -> manager.setCapacity(0));
        assertThatIllegalArgumentException().isThrownBy(() -> manager.setTenantWeights(Map.of("a", 5, "b", 0)));

        assertThat(manager.capacity()).isEqualTo(4);
        assertThat(manager.tenantWeights()).isEqualTo(Map.of("acme", 2));
        release.complete(true);
        assertThat(accepted).allMatch(Fiber::join);
    }

    @ParameterizedTest
    @EnumSource
    void noFiberIsLostWhileTenantsPrioritiesAndLimitsChange(BuiltIn algorithm) {
        FiberManager manager = managers.start(algorithm.factory(), 3);
        ScheduleGroup group = new ScheduleGroup(manager, "exports", GroupLimits.of(4));
        SplittableRandom random = new SplittableRandom(16);
        AtomicInteger inGroup = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        List<Fiber<?>> all = new ArrayList<>();
        for (int call = 0; call < 20_000; call++) {
            int grouped = random.nextInt(2);
            int next = random.nextInt(-1, 2);
            FiberBuilder fiber = (grouped == 1 ? group.fiber() : manager.fiber())
                    .priority(random.nextInt(-1, 2))
                    .tenant(random.nextInt(4) == 0 ? null : "t" + random.nextInt(30));
            all.add(fiber.spawn(() -> {
                most.accumulateAndGet(inGroup.addAndGet(grouped), Math::max);
                ThisFiber.yieldNow();
                Caller.requeueWith(
                        CallAttributes.DEFAULT
                                .withPriority(next)
                                .withTenant(RuntimeManager.of(manager).weights().tenant("u" + next)),
                        next == 0);
                inGroup.addAndGet(-grouped);
            }));
            Fiber<?> earlier = all.get(random.nextInt(Math.max(0, call - 200), call + 1));
            switch (random.nextInt(12)) {
                case 0 -> earlier.cancel(false);
                case 1 -> earlier.promote(random.nextInt(-1, 3));
                case 2 -> group.setLimits(GroupLimits.of(random.nextInt(1, 9)));
                case 3 -> manager.setTenantWeights(Map.of("t" + random.nextInt(30), random.nextInt(1, 9)));
                default -> {}
            }
        }
        all.forEach(fiber -> fiber.terminated().join());

        assertThat(all).allMatch(fiber -> fiber.isCancelled() || !fiber.isCompletedExceptionally());
        assertThat(most.get()).isBetween(1, 8);
        Managers.eventually().until(() -> group.running() + group.waiting() == 0);
    }
}
