package dev.highwater.runtime.internal.binding;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import dev.highwater.Column;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The members of a record or JavaBean, and how to make one from their values. */
record RowShape(List<Member> members, Factory factory) {
  /** A component, setter or field, with the column that {@link Column} names for it. */
  record Member(String name, JavaType type, @Nullable String column) {
    /** Whether it would take a column of this name. */
    boolean reads(String columnName) {
      return column == null
          ? columnName.equals(name) || columnName.replace("_", "").equalsIgnoreCase(name)
          : columnName.equals(column);
    }
  }

  interface Factory {
    Object create(@Nullable Object[] values) throws ReflectiveOperationException;
  }

  private interface Setter {
    void set(Object bean, @Nullable Object value) throws ReflectiveOperationException;
  }

  static RowShape of(Class<?> type) {
    if (type.getName().startsWith("java.")
        || Modifier.isAbstract(type.getModifiers())
        || type.isEnum()) {
      throw new IllegalArgumentException(
          "rows cannot be bound to " + type.getSimpleName() + ". Use a record, a JavaBean or Row.");
    }
    try {
      return type.isRecord() ? ofRecord(type) : ofBean(type);
    } catch (NoSuchMethodException e) {
      throw new IllegalArgumentException(
          type.getSimpleName()
              + " has no constructor without parameters. Add one, make it static if it is nested, or make it a record.",
          e);
    }
  }

  private static RowShape ofRecord(Class<?> type) throws NoSuchMethodException {
    RecordComponent[] components = type.getRecordComponents();
    Constructor<?> constructor =
        open(
            type.getDeclaredConstructor(
                Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new)));
    return new RowShape(
        Stream.of(components)
            .map(
                each ->
                    new Member(
                        each.getName(), resolve(each.getGenericType(), type, type), columnOf(each)))
            .toList(),
        constructor::newInstance);
  }

  /**
   * Every setter is bound, and every other field that can be set, so that none stays null
   * unnoticed.
   */
  private static RowShape ofBean(Class<?> type) throws NoSuchMethodException {
    Constructor<?> constructor = open(type.getDeclaredConstructor());
    Map<String, Member> members = new LinkedHashMap<>();
    Map<String, Setter> setters = new HashMap<>();
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      for (Field field : owner.getDeclaredFields()) {
        boolean fixed =
            (field.getModifiers() & (Modifier.STATIC | Modifier.FINAL | Modifier.TRANSIENT)) != 0;
        if (!fixed
            && members.putIfAbsent(
                    field.getName(),
                    new Member(
                        field.getName(),
                        resolve(field.getGenericType(), owner, type),
                        columnOf(field)))
                == null) {
          setters.put(field.getName(), open(field)::set);
        }
      }
    }
    Map<String, Member> fields = new LinkedHashMap<>(members);
    Map<String, List<Method>> overloads = new TreeMap<>();
    for (Method method : type.getMethods()) {
      if (method.getName().matches("set\\p{Lu}.*")
          && method.getParameterCount() == 1
          && !Modifier.isStatic(method.getModifiers())
          && !method.isBridge()) {
        overloads
            .computeIfAbsent(memberOf(method, fields.keySet()), unused -> new ArrayList<>())
            .add(method);
      }
    }
    overloads.forEach(
        (name, methods) -> {
          Member field = fields.get(name);
          Method method = choose(methods, field, type);
          String column =
              columnOf(method) != null || field == null ? columnOf(method) : field.column();
          members.put(name, new Member(name, parameterOf(method, type), column));
          setters.put(name, open(method)::invoke);
        });
    if (members.isEmpty()) {
      throw new IllegalArgumentException(
          type.getSimpleName()
              + " has no setter and no field that can be set. Add some, or make it a record.");
    }
    List<Setter> ordered = members.keySet().stream().map(setters::get).toList();
    return new RowShape(
        List.copyOf(members.values()),
        values -> {
          Object bean = constructor.newInstance();
          for (int i = 0; i < values.length; i++) {
            ordered.get(i).set(bean, values[i]);
          }
          return bean;
        });
  }

  /** By custom, {@code setActive} sets a field {@code active}, or else {@code isActive}. */
  private static String memberOf(Method setter, Set<String> fields) {
    String property = setter.getName().substring(3);
    return Stream.of(property, "is" + property)
        .flatMap(name -> fields.stream().filter(name::equalsIgnoreCase))
        .findFirst()
        .orElse(Character.toLowerCase(property.charAt(0)) + property.substring(1));
  }

  /** Reflection lists overloads in no fixed order, so the choice must not depend on it. */
  private static Method choose(List<Method> setters, @Nullable Member field, Class<?> type) {
    List<Method> chosen = setters.stream().filter(each -> columnOf(each) != null).toList();
    if (chosen.isEmpty()) {
      chosen =
          setters.stream()
              .filter(
                  each ->
                      setters.size() == 1
                          || (field != null && parameterOf(each, type).equals(field.type())))
              .toList();
    }
    if (chosen.size() != 1) {
      throw new IllegalArgumentException(
          type.getSimpleName()
              + " has several methods "
              + setters.get(0).getName()
              + ". Put @Column on the one to call.");
    }
    return chosen.get(0);
  }

  private static JavaType parameterOf(Method setter, Class<?> type) {
    return resolve(setter.getGenericParameterTypes()[0], setter.getDeclaringClass(), type);
  }

  /** Resolves the type variables of a generic base class as {@code type} binds them. */
  static JavaType resolve(Type declared, Class<?> declaring, Class<?> type) {
    TypeFactory types = TypeFactory.defaultInstance();
    return types.resolveMemberType(
        declared, types.constructType(type).findSuperType(declaring).getBindings());
  }

  private static @Nullable String columnOf(AnnotatedElement element) {
    Column column = element.getAnnotation(Column.class);
    return column == null ? null : column.value();
  }

  private static <T extends AccessibleObject> T open(T member) {
    if (!member.trySetAccessible()) {
      throw new IllegalArgumentException(
          member + " is not open to Highwater. Open its package in module-info.java.");
    }
    return member;
  }
}
