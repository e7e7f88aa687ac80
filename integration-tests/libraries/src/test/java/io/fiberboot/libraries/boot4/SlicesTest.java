package io.fiberboot.libraries.boot4;

import io.fiberboot.libraries.slices.Front;
import io.fiberboot.libraries.slices.Quotes;
import io.fiberboot.libraries.slices.Shop;
import io.fiberboot.libraries.slices.SliceContracts;
import org.junit.jupiter.api.Nested;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.test.context.ContextConfiguration;

class SlicesTest {
    @Nested
    @WebMvcTest(Quotes.class)
    @ContextConfiguration(classes = Shop.class)
    class Web extends SliceContracts.Web {}

    @Nested
    @WebMvcTest(controllers = Front.class, properties = "fiber.schedulers.default.algorithm=beanThatTheSliceLacks")
    @ContextConfiguration(classes = Shop.class)
    class WebWithoutFibers extends SliceContracts.WebWithoutFibers {}

    @Nested
    @DataJpaTest(showSql = false)
    @ContextConfiguration(classes = Shop.class)
    class Jpa extends SliceContracts.Jpa {}
}
