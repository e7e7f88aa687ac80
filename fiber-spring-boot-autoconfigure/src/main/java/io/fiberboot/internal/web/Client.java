package io.fiberboot.internal.web;

import jakarta.servlet.ServletRequest;

/** The far end of a request, as far as the server can see it. The Servlet API has no way to ask whether that is still there. */
interface Client {
    String ATTRIBUTE = Client.class.getName();

    /** Stands for a client that cannot be seen, as under MockMvc. */
    Client UNSEEN = _ -> false;

    static Client of(ServletRequest request) {
        return request.getAttribute(ATTRIBUTE) instanceof Client client ? client : UNSEEN;
    }

    /**
     * Returns true only if the client has reset the request, or its connection's input has ended. It neither blocks nor
     * loses a byte. One thread at a time may call it, and only until the request ends.
     *
     * @param mayBeReading whether the application may be reading the body meanwhile, unless it has read all of it
     */
    boolean hasLeft(boolean mayBeReading);
}
