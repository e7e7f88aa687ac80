package io.fiberboot.libraries.slices;

import static io.fiberboot.libraries.Fixtures.PATIENCE;
import static io.fiberboot.libraries.Fixtures.cancelAndAwait;
import static io.fiberboot.libraries.Fixtures.swallowInterrupt;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationContext;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.assertj.MockMvcTester;

/** The tests of the slices, whose annotations have another package in each line of Spring Boot. */
public final class SliceContracts {
    private SliceContracts() {}

    public abstract static class Web {
        @Autowired
        MockMvc mvc;

        @Test
        void controllerRunsOnAFiber() {
            assertThat(MockMvcTester.create(mvc).get().uri("/quote")).hasBodyTextEqualTo("Quotes.get");
        }
    }

    public abstract static class WebWithoutFibers {
        @Autowired
        ApplicationContext context;

        @Test
        void sliceWithoutAnAnnotatedBeanGetsNoScheduler() {
            assertThat(context.getBeanNamesForType(Front.class)).hasSize(1);
            assertThat(context.getBeanNamesForType(FiberManager.class)).isEmpty();
        }
    }

    public abstract static class Jpa {
        @Autowired
        Products products;

        @Autowired
        FiberManager manager;

        @Test
        void repositoryMethodRunsOnAFiber() {
            assertThat(products.findByName("none"))
                    .isInstanceOf(Fiber.class)
                    .succeedsWithin(PATIENCE)
                    .isEqualTo(List.of());
        }

        @Test
        void repositoryCommitsNothingAfterACancellation() throws InterruptedException {
            CountDownLatch reached = new CountDownLatch(1);
            Fiber<Product> importing = manager.spawn(() -> {
                products.save(new Product());
                swallowInterrupt(reached);
                return products.save(new Product());
            });
            cancelAndAwait(importing, reached);

            assertThat(products.count()).isOne();
        }
    }
}
