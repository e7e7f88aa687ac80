/**
 * Runs web requests on fibers.
 *
 * <ul>
 *   <li>Getting on a fiber: {@code ServerCustomizer} gives Tomcat or Jetty a {@code ServerExecutor}. Each of its tasks
 *       has a {@code BorrowedPriority} until it is known to be a request.
 *   <li>Which route: {@code Routes} finds a request's {@code RouteSettings} by its path, and by the {@code Handler} that
 *       {@code Handlers} expects it to reach. Both search a {@code PathIndex}. The {@code RouteTable} has each route's
 *       {@code RouteUsage}.
 *   <li>One request: its {@code Exchange} counts against the {@code RequestLimit} and has its {@code Waits},
 *       which {@code Probes} lets a few skip within a {@code TimeBudget}. {@code FirstFilter}, {@code LastFilter},
 *       {@code RouteInterceptor} and {@code ReturnValues} call it as more becomes known. What all requests of a server
 *       share is in {@code Requests}.
 *   <li>Its refusal: {@code Refusals} writes it, with the application's {@code CorsHeaders}. In a storm of them it
 *       waits in the {@code Tarpit}.
 *   <li>Its end: {@code ResponseEnd} hears of it from {@code TomcatEnd} or {@code JettyEnd}. The {@code RequestPermit}
 *       then returns, unless a {@code CallableScope} is still open.
 * </ul>
 */
@NullMarked
package io.fiberboot.internal.web;

import org.jspecify.annotations.NullMarked;
