<!-- One of each thing that a robot's kernels have to do. -->
<mujoco>
  <compiler angle="radian"/>
  <option density="50" viscosity="0.1"/>
  <default><joint armature="0.01" damping="0.1"/><geom type="capsule" size="0.03"/></default>
  <worldbody>
    <geom name="floor" type="plane" size="1 1 1" friction="0.4"/>
    <body name="base" pos="0 0 0.05">
      <freejoint name="root"/>
      <geom type="box" size="0.2 0.15 0.05"/>
      <body name="mast" pos="0.1 0 0.1" gravcomp="0.5">
        <joint name="lift" type="slide" range="0 0.2" frictionloss="0.5"/><geom fromto="0 0 0 0 0 0.2"/>
        <body name="head" pos="0 0 0.3"><joint name="neck" type="ball" stiffness="2"/><geom fromto="0 0 0 0.1 0 0"/></body>
      </body>
      <body name="left" pos="-0.1 0.05 0.1"><joint name="left" axis="1 0 0"/><geom fromto="0 0 0 0 0 0.2"/></body>
      <body name="right" pos="-0.1 -0.05 0.1">
        <joint name="right" axis="1 0 0"/><geom fromto="0 0 0 0 0 0.2"/><site name="tip" pos="0 0 0.2"/>
      </body>
    </body>
  </worldbody>
  <tendon><fixed name="both" range="-0.1 0.15"><joint joint="lift" coef="1"/><joint joint="left" coef="0.2"/></fixed></tendon>
  <equality><joint joint1="right" joint2="left" polycoef="0 -1"/></equality>
  <actuator><position joint="left" kp="20" forcerange="-1 2"/><motor tendon="both" gear="5" ctrlrange="-1 1"/></actuator>
</mujoco>
