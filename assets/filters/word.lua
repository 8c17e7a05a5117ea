-- What a Word file needs: PNG pictures, and captions that are paragraphs of their own.
-- Its fonts and margins are those of word.docx.

if not quarto.doc.is_format("docx") then
  return {}
end

local PIXELS_AN_INCH = 220 -- as many as Word keeps when it saves
local ROW = 0.86 -- of the page's width for a row of panels, so that the gaps round them fit too
local pngs = {}

local function draw(doc)
  pngs = require("pictures").as_png(doc, PIXELS_AN_INCH)
end

local function picture(image)
  local png = pngs[image.src]
  if png then
    image.src = pandoc.utils.sha1(png) .. ".png"
    pandoc.mediabag.insert(image.src, "image/png", png)
  end
  local percent = (image.attributes.width or ""):match("^(%d+)%%$")
  if percent then
    image.attributes.width = ROW * percent .. "%"
  end
  image.caption = image.attributes["fig-alt"] or image.caption -- which Word takes as alt text
  return image
end

local function styled(content, style)
  return pandoc.Div(content, { ["custom-style"] = style })
end

-- Quarto would put each inside a table of one cell, which centres every column of a real table.
local function captioned(float)
  local name = pandoc.Strong(("%s %d."):format(float.type, float.order.order))
  local label = pandoc.Inlines({ pandoc.Span(name, { id = float.identifier }), pandoc.Space() })
  local caption = pandoc.Para(label .. quarto.utils.as_inlines(float.caption_long or {}))
  local content = quarto.utils.as_blocks(float.content)
  if float.type == "Table" then
    return pandoc.Blocks(styled(caption, "Table Caption")) .. content
  end
  return { styled(content, "Figure"), styled(caption, "Image Caption") }
end

-- LibreOffice cannot draw a power that sits on a bracket alone, or a star as a power.
local function whole_powers(maths)
  if not maths.text:match("\\right") and not maths.text:match("\\[Bb]ig") then
    maths.text = maths.text:gsub("(%b())%^", "{%1}^")
  end
  maths.text = maths.text:gsub("%^%*", "^{\\text{∗}}")
  return maths
end

return { { Pandoc = draw }, { Image = picture, Math = whole_powers }, { FloatRefTarget = captioned } }
