package io.fiberboot.autoconfigure;

import io.fiberboot.internal.web.CorsHeaders;
import io.fiberboot.internal.web.FirstFilter;
import io.fiberboot.internal.web.Requests;
import io.fiberboot.internal.web.Routes;
import java.util.List;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextType;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.util.function.SingletonSupplier;

/**
 * Has the probes of a separate management port go first for a connection. That port keeps the server's own threads, so
 * that it answers whatever the carriers are doing.
 */
@ManagementContextConfiguration(value = ManagementContextType.CHILD, proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnBean(name = "fiberRequests")
final class FiberManagementConfiguration {
    @Bean
    FilterRegistrationBean<FirstFilter> fiberManagementFilter(Requests application, BeanFactory beans) {
        return FirstFilter.registration(SingletonSupplier.of(() -> new Requests(
                application.manager(),
                application.limit().emptyCopy(),
                application.dropsAbandoned(),
                new Routes(List.of(), ProbePaths.ofManagement(beans)),
                null,
                null,
                CorsHeaders.NONE)));
    }
}
