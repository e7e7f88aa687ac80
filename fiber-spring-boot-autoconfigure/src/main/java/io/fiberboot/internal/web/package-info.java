/**
 * Runs web requests on fibers.
 *
 * <ul>
 *   <li>Getting on a fiber: {@code ServerCustomizer} gives Tomcat or Jetty a {@code ServerExecutor}. Each of its tasks
 *       has a {@code HeadStart} until it is known to be a request, within a {@code TimeBudget}.
 *   <li>Which priority: {@code Routes} finds a request's {@code RouteSettings} by its path, and by the handler that
 *       {@code Handlers} expects it to reach.
 *   <li>One request: its {@code Exchange} counts against the {@code RequestLimit} and has its {@code Waits},
 *       which {@code Probes} lets a few skip.
 *       {@code FirstFilter}, {@code LastFilter} and {@code RouteInterceptor} call it as more becomes known. What all
 *       requests of a server share is in {@code Requests}.
 *   <li>Its end: {@code ResponseEnd} hears of it from {@code TomcatEnd} or {@code JettyEnd}. The {@code RequestPermit}
 *       then returns, unless a {@code CallableScope} is still open.
 * </ul>
 */
@NullMarked
package io.fiberboot.internal.web;

import org.jspecify.annotations.NullMarked;
