package dev.strobe.operators.layout;

import dev.strobe.operators.beam.BeamNames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Field;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.utility.OpenedClassReader;
import org.apache.beam.sdk.util.common.ReflectHelpers;
import org.jspecify.annotations.Nullable;

/** Reads class files, for what a function does and where its fields get their values. */
public final class Bytecode {
  /** Methods that do not affect a function's results. */
  private static final Pattern UNIMPORTANT =
      Pattern.compile(
          "(toString|populateDisplayData|\\$deserializeLambda\\$|lambda\\$.*|\\$anonfun\\$.*)\\(.*");

  private static final Pattern LIBRARIES =
      Pattern.compile(
          "(java|javax|jdk|scala|kotlin|org\\.joda|com\\.google\\.common|"
              + BeamNames.PACKAGES
              + "|com\\.spotify\\.scio|com\\.twitter\\.(algebird|chill)|magnolia1"
              + "|dev\\.strobe\\.(operators|translation|runner|portable|sql|kafka|jdbc|delta|tables))\\..*");

  private static final ClassValue<Bytecode> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected Bytecode computeValue(Class<?> type) {
          return new Bytecode(type);
        }
      };

  private final String owner;

  /** The methods by name and descriptor. The map is empty for a class that has no file. */
  private final Map<String, Instructions> methods = new TreeMap<>();

  private final Set<String> perRunFields = new HashSet<>();

  private Bytecode(Class<?> type) {
    this.owner = type.getName().replace('.', '/');
    try {
      ClassFiles.open(type)
          .ifPresent(
              file -> file.accept(new Methods(), ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the class file of " + type.getName(), e);
    }
  }

  /** Whether a class is the user's. A library's functions keep their meaning when code changes. */
  static boolean isUsers(Class<?> type) {
    return isUsers(type.getName());
  }

  /** Whether the class is neither of a common library nor Strobe's own. */
  public static boolean isUsers(String className) {
    return !LIBRARIES.matcher(className).matches();
  }

  /** The instructions of the class and of its superclasses, without the names of those classes. */
  static String ofClass(Class<?> type) {
    StringBuilder code = new StringBuilder();
    for (Class<?> each = type; each != null && isUsers(each); each = each.getSuperclass()) {
      Bytecode file = OF_CLASS.get(each);
      file.methods.keySet().stream()
          .filter(method -> !UNIMPORTANT.matcher(method).matches())
          .map(method -> method.substring(0, method.indexOf('(')) + file.textOf(method))
          .sorted()
          .forEach(code::append);
    }
    return code.toString();
  }

  /** Describes a lambda by its code, since its name changes when another lambda is added. */
  static String ofLambda(SerializedLambda lambda) {
    String name = lambda.getImplMethodName();
    String className = lambda.getImplClass().replace('/', '.');
    if (!Instructions.isLambdaBody(name)) {
      return className + "::" + name;
    }
    try {
      Class<?> type = Class.forName(className, false, ReflectHelpers.findClassLoader());
      return isUsers(type)
          ? OF_CLASS.get(type).textOf(name + lambda.getImplMethodSignature())
          : className + "::" + name.replace("$anonfun", "").split("\\$", -1)[1];
    } catch (ClassNotFoundException e) {
      return className;
    }
  }

  /** The compiler gives an inner class its enclosing object whether or not it is used. */
  static boolean isUnusedOuter(Field field) {
    return field.isSynthetic()
        && field.getName().startsWith("this$")
        && isUsers(field.getDeclaringClass())
        && !ofClass(field.getDeclaringClass()).contains("this$")
        && Stream.of(field.getDeclaringClass().getNestMembers())
            .noneMatch(inner -> inner.getEnclosingClass() == field.getDeclaringClass());
  }

  /** The fields to which a constructor gives a random value or the time. */
  static Set<String> perRunFieldsOf(Class<?> type) {
    return OF_CLASS.get(type).perRunFields;
  }

  private String textOf(String method) {
    Instructions instructions = methods.get(method);
    if (instructions == null) {
      return method;
    }
    StringBuilder text = new StringBuilder(instructions.text().replace(owner, "this"));
    instructions.lambdas().forEach(lambda -> text.append(textOf(lambda)));
    return text.toString();
  }

  private final class Methods extends ClassVisitor {
    Methods() {
      super(OpenedClassReader.ASM_API);
    }

    @Override
    public MethodVisitor visitMethod(
        int access,
        String name,
        String descriptor,
        @Nullable String signature,
        String @Nullable [] exceptions) {
      if (name.equals("<init>")) {
        return new PerRunAssignments(perRunFields);
      }
      Instructions instructions = new Instructions();
      methods.put(name + descriptor, instructions);
      return instructions;
    }
  }
}
