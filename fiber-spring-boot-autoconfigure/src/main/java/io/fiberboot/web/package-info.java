/** What an application may declare to decide the priority and tenant of a web request. */
@NullMarked
package io.fiberboot.web;

import org.jspecify.annotations.NullMarked;
