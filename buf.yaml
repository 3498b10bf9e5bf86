version: v2
modules:
  - path: proto/v0
  - path: proto/v1
lint:
  use:
    - STANDARD
    - COMMENT_ENUM
    - COMMENT_MESSAGE
  except:
    # The wire format fixes which fields are required.
    - FIELD_NOT_REQUIRED
    # JSON carries enum values by name, and some enums start at 1 or at a real value.
    - ENUM_FIRST_VALUE_ZERO
    - ENUM_VALUE_PREFIX
    - ENUM_ZERO_VALUE_SUFFIX
    # buf does not count v0 as a version, but that is the protocol's name.
    - PACKAGE_VERSION_SUFFIX
  ignore_only:
    # JSON carries these names, which Mesos spells as the kernel and the RFCs do.
    ENUM_VALUE_UPPER_SNAKE_CASE:
      - proto/v0/allot/v0/network.proto
      - proto/v1/allot/v1/network.proto
    FIELD_LOWER_SNAKE_CASE:
      - proto/v0/allot/v0/network_statistics.proto
      - proto/v1/allot/v1/network_statistics.proto
breaking:
  use:
    - FILE
