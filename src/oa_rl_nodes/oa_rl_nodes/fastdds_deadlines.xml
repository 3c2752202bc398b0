<?xml version="1.0" encoding="UTF-8"?>
<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="oa_rl" is_default_profile="true">
    <rtps>
      <!-- One empty locator: receive by UDP alone, even where shared memory is switched on. -->
      <defaultUnicastLocatorList><locator/></defaultUnicastLocatorList>
      <propertiesPolicy>
        <properties>
          <property><name>fastdds.type_propagation</name><value>disabled</value></property>
        </properties>
      </propertiesPolicy>
    </rtps>
  </participant>
</profiles>
