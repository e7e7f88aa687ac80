package io.fiberboot.web;

import jakarta.servlet.http.HttpServletRequest;

/**
 * A bean that decides a request's priority and tenant. Headers and parameters are the client's words: raise a priority
 * only on what the application has verified, such as the authenticated user.
 */
@FunctionalInterface
public interface FiberRequestClassifier {
    /**
     * Called on the request's fiber after all other filters, so {@link HttpServletRequest#getUserPrincipal} is set, and
     * before the handler. It is called again if the request turns out to have another handler than its path suggested.
     * Health probes are not classified.
     *
     * @param proposed what the request's route or annotation gives it
     */
    RequestClass classify(HttpServletRequest request, RequestClass proposed);
}
