package io.fiberboot.fiber;

import io.fiberboot.testing.ModelCheck;
import java.util.List;
import org.junit.jupiter.api.Test;

class RegistryModelCheck extends ModelCheck {
    @Test
    void unfinishedFiberIsListedOnceWhilePagesComeAndGo() {
        explore(() -> {
            ModelCrew model = new ModelCrew();
            Registry registry = new Registry();
            Worker parent = model.fiber(0, 0, false);
            Task<?> ending = accept(registry, model.fiber(0, 0, false), parent);
            for (int i = 2; i < 2 * Registry.SLOTS; i++) {
                Registry.remove(accept(registry, parent, parent));
            }
            Task<?> staying = accept(registry, model.fiber(0, 0, false), parent);
            Worker coming = model.fiber(0, 0, false);
            Runnable endAndTrim = () -> {
                Registry.remove(ending);
                registry.trim();
            };
            Runnable list = () -> check(isListedOnce(registry.snapshot(), staying), "a sweep misses no fiber");

            return inParallel(() -> accept(registry, coming, parent), endAndTrim, list)
                    .then(() -> {
                        List<Task<?>> listed = registry.snapshot();
                        check(isListedOnce(listed, staying) && isListedOnce(listed, coming.task), "none is lost");
                        check(listed.size() == 2, "the finished fiber is gone");
                    });
        });
    }

    private static Task<?> accept(Registry registry, Worker fiber, Worker parent) {
        registry.add(fiber.task, parent);
        fiber.task.accepted();
        return fiber.task;
    }

    private static boolean isListedOnce(List<Task<?>> listed, Task<?> task) {
        return listed.contains(task) && listed.indexOf(task) == listed.lastIndexOf(task);
    }
}
