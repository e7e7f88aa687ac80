package io.fiberboot.libraries.slices;

import org.springframework.boot.autoconfigure.SpringBootApplication;

/** The application that the slices are cut from. */
@SpringBootApplication
public class Shop {}
