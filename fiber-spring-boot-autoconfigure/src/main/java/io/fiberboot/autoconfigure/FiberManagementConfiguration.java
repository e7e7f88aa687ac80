package io.fiberboot.autoconfigure;

import io.fiberboot.web.FirstFilter;
import io.fiberboot.web.Requests;
import io.fiberboot.web.Routes;
import io.fiberboot.web.ServerCustomizer;
import java.util.List;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextType;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.util.function.SingletonSupplier;

/** Runs the requests of a separate management port on fibers too, so that its probes go first for a connection. */
@ManagementContextConfiguration(value = ManagementContextType.CHILD, proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnBean(name = "fiberRequests")
final class FiberManagementConfiguration {
    @Bean
    ServerCustomizer fiberManagementCustomizer(Requests application) {
        return new ServerCustomizer(application::manager, () -> true);
    }

    @Bean
    FilterRegistrationBean<FirstFilter> fiberManagementFilter(Requests application, BeanFactory beans) {
        return FirstFilter.registration(SingletonSupplier.of(() -> new Requests(
                application.manager(),
                application.capacity(),
                new Routes(List.of(), ProbePaths.ofManagement(beans)),
                null,
                null)));
    }
}
