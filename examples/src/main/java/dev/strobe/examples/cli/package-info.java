/** Internal. What the examples share as commands: options, help, mistakes and Ctrl-C. */
@NullMarked
package dev.strobe.examples.cli;

import org.jspecify.annotations.NullMarked;
