<!-- A pole of 1 m on a cart, with the masses and the force of Barto, Sutton and Anderson (1983). -->
<mujoco model="cart-pole">
  <default><geom contype="0" conaffinity="0"/></default>
  <worldbody>
    <geom name="rail" type="capsule" fromto="-3 0 0  3 0 0" size="0.02" rgba="0.5 0.5 0.55 1"/>
    <body name="cart">
      <joint name="travel" type="slide" axis="1 0 0" range="-2.8 2.8"/>
      <geom type="box" size="0.2 0.1 0.06" mass="1" rgba="0.2 0.4 0.7 1"/>
      <body name="pole" pos="0 -0.13 0">
        <joint name="tilt" axis="0 1 0"/>
        <geom type="capsule" fromto="0 0 0  0 0 1" size="0.025" mass="0.1" rgba="0.85 0.55 0.2 1"/>
      </body>
    </body>
  </worldbody>
  <actuator><motor name="push" joint="travel" gear="10" ctrlrange="-1 1"/></actuator>
</mujoco>
