package io.fiberboot.fiber;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RegistryTest {
    private final ModelCrew model = new ModelCrew();
    private final Registry registry = new Registry();
    private final int pagesAtRest = registry.pages().size();

    private Task<?> accept() {
        Task<?> task = model.fiber(0, 0, false).task;
        registry.add(task, null);
        task.accepted();
        return task;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 40, 500})
    void listsExactlyTheUnfinishedFibersInRoomThatDoesNotGrowWithTheFinished(int most) {
        Random random = new Random(most);
        List<Task<?>> unfinished = new ArrayList<>();
        for (int step = 1; step <= 100_000; step++) {
            if (random.nextInt(most + 1) >= unfinished.size()) {
                unfinished.add(accept());
            } else {
                Registry.remove(unfinished.remove(random.nextInt(unfinished.size())));
            }
            if (step % 101 == 0) {
                if (step % 50 == 0) {
                    registry.trim();
                }
                assertThat(registry.snapshot()).hasSameSizeAs(unfinished);
                assertThat(new HashSet<>(registry.snapshot()).containsAll(unfinished))
                        .isTrue();
                assertThat(registry.pages()).hasSizeLessThanOrEqualTo(pagesAtRest + 2 + 2 * Math.min(most, 40));
            }
        }
    }

    @Test
    void laterSpawnsThrowAwayThePagesOfABurst() {
        List<Task<?>> burst = new ArrayList<>();
        while (burst.size() < 100 * Registry.SLOTS) {
            burst.add(accept());
        }
        Task<?> survivor = burst.remove(burst.size() / 2);
        burst.forEach(Registry::remove);

        for (int i = 0; i < 200 * Registry.SLOTS; i++) {
            Registry.remove(accept());
        }

        assertThat(registry.snapshot()).singleElement().isSameAs(survivor);
        assertThat(registry.pages()).hasSizeLessThanOrEqualTo(pagesAtRest + 3);
    }

    @Test
    void aFiberThatMayYetBeRefusedIsNotListed() {
        registry.add(model.fiber(0, 0, false).task, null);

        assertThat(registry.snapshot()).isEmpty();
    }
}
