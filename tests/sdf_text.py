"""Write small SDF worlds."""

BOX = "<box><size>2 1 1</size></box>"
POST = "<cylinder><radius>0.2</radius><length>1</length></cylinder>"


def link(shape=BOX, pose="", part="collision"):
    return f'<link name="l">{pose}<{part} name="c"><geometry>{shape}</geometry></{part}></link>'


def model(*content, name="m"):
    return f'<model name="{name}">{"".join(content)}</model>'


def pose(*values, **attributes):
    listed = " ".join(f'{key}="{value}"' for key, value in attributes.items())
    return f"<pose {listed}>{' '.join(map(str, values))}</pose>"


def write(folder, *content, name="hall é.world"):
    (file := folder / name).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f'<sdf version="1.9"><world name="w">{"".join(content)}</world></sdf>')
    return file


def write_model(folder, name, *content):
    (folder := folder / "models" / name).mkdir(parents=True)
    (folder / "model.config").write_text("<model><sdf>shape.sdf</sdf></model>")
    (folder / "shape.sdf").write_text(f"<sdf>{model(*content, name=name)}</sdf>")


def include(uri, *content):
    return f"<include><uri>{uri}</uri>{''.join(content)}</include>"


def block(x, y, size, bottom, top):
    """An upright box between two heights."""
    shape = f"<box><size>{size[0]} {size[1]} {top - bottom}</size></box>"
    return model(pose(x, y, (bottom + top) / 2, 0, 0, 0), link(shape))


def mesh(uri, *content):
    return f"<mesh><uri>{uri}</uri>{''.join(content)}</mesh>"
